AllCops:
  Include: ['tests/**/*.rb']
  Exclude: ['target/**/*']
  NewCops: disable
  SuggestExtensions: false
  TargetRubyVersion: 2.7

Layout/LineLength:
  Max: 130

Metrics/AbcSize:
  Max: 25
