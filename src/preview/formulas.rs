//! Formulas as MathML, which browsers lay out without script or fonts of ours.

use math_core::{LatexToMathML, MathCoreConfig, MathDisplay};
use maud::html;

/// The converter calls itself for each level of a formula, so length is also the limit on depth.
const LONGEST: usize = 4000;

pub(super) fn to_mathml(tex: &str, is_inline: bool) -> String {
    let display = if is_inline { MathDisplay::Inline } else { MathDisplay::Block };
    let config =
        MathCoreConfig { annotation: true, allow_unreliable_rendering: true, ..MathCoreConfig::default() };
    let converter = LatexToMathML::new(config, Vec::new()).ok().filter(|_| tex.len() <= LONGEST);
    let converted = converter.map(|converter| converter.convert_with_local_state(tex, display));
    let cause = match converted {
        Some(Ok(converted)) => return converted.mathml,
        Some(Err(error)) => error.to_string(),
        None => "it is too long".to_owned(),
    };
    html! { code .unread title={ "The preview cannot lay this formula out: " (cause) } { (tex) } }
        .into_string()
}
