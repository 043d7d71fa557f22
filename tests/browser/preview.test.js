// Drives `byline preview` in Chromium. BYLINE names the binary, and CHROMIUM the browser if it is not on the path.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const BYLINE = resolve(process.env.BYLINE ?? "target/debug/byline");
const KNOTS = "articles/knots.md";
const FILLER = Array.from({ length: 40 }, (_, nth) => `Paragraph ${nth} is about rope.`).join("\n\n");
const TEXT = `---
title: Knots
cover_image: shot.svg
---

Go to [the bowline](#set-up-a-bowline).

{% details More %}
Hidden.
{% enddetails %}

${FILLER}

## Set-up a bowline

Tie it quickly.

![A knot](shot.svg)

${FILLER.replaceAll("rope", "sails")}
`;

const square = (side) => `<svg xmlns="http://www.w3.org/2000/svg" width="${side}" height="${side}"/>`;
const blog = mkdtempSync(join(tmpdir(), "byline-"));
const environment = { PATH: process.env.PATH, HOME: blog, BYLINE_SKIP_WAITS: "1" };
const children = [];
let browser, page;

function write(path, text) {
  mkdirSync(dirname(join(blog, path)), { recursive: true });
  writeFileSync(join(blog, path), text);
}

// As most editors do, it writes a new file and moves that over the old one.
function edit(from, to) {
  const text = readFileSync(join(blog, KNOTS), "utf8");
  assert.ok(text.includes(from));
  write(`${KNOTS}.tmp`, text.replace(from, to));
  renameSync(join(blog, `${KNOTS}.tmp`), join(blog, KNOTS));
}

function run(program, ...words) {
  execFileSync(program, words, { cwd: blog, env: environment, stdio: "pipe" });
}

// Returns the first line that it prints.
async function start(...words) {
  const child = spawn(BYLINE, words, { cwd: blog, env: environment, stdio: ["ignore", "pipe", "ignore"] });
  children.push(child);
  return (await once(createInterface(child.stdout), "line"))[0];
}

const scrolled = () => page.evaluate(() => scrollY);
const top = async (selector) => (await page.locator(selector).boundingBox()).y;

before(async () => {
  for (const [, name, value] of (await start("sandbox", "--no-rate-limits")).matchAll(/(\w+)=(\S+)/g)) {
    environment[name] = value;
  }
  write("byline.toml", 'image_base = "https://cdn.example"\n');
  write("articles/shot.svg", square(40));
  write(KNOTS, TEXT);
  run("git", "init", "--quiet");
  run("git", "add", ".");
  run(BYLINE, "apply", "--yes");
  delete environment.DEVTO_API_KEY;
  const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  browser = await chromium.launch({ executablePath });
  page = await browser.newPage({ viewport: { width: 1000, height: 700 } });
  await page.goto(await start("preview", "--no-open", "--port", "0"));
});

after(async () => {
  await browser?.close();
  for (const child of children) child.kill();
  rmSync(blog, { recursive: true });
});

test("the index leads to the article, whose cover has DEV's shape", async () => {
  await page.getByRole("link", { name: "Knots" }).click();
  const { width, height } = await page.locator(".cover").boundingBox();
  assert.equal(Math.round((1000 * height) / width), 420);
});

test("a link written for GitHub leads to its heading", async () => {
  await page.locator("summary").click();
  await page.getByRole("link", { name: "the bowline" }).click();
  await page.waitForURL(/#setup-a-bowline$/);
  assert.ok(Math.abs((await top("h2")) - 64) < 20);
});

test("a save shows, and the reader's place and open blocks stay", async () => {
  const place = await scrolled();
  edit("quickly", "slowly");
  await page.getByText("Tie it slowly.").waitFor();
  assert.equal(await scrolled(), place);
  edit("Hidden.", "Hidden still.");
  await page.getByText("Hidden still.").waitFor();
});

test("saving an image or the config shows too", async () => {
  write("articles/shot.svg", square(80));
  await page.waitForFunction(() => document.querySelector("[alt='A knot']").naturalWidth === 80);
  write("footer.md", "Fair winds.\n");
  write("byline.toml", 'image_base = "https://cdn.example"\nfooter = "footer.md"\n');
  await page.getByText("Fair winds.").waitFor();
});

test("the switch shows the changes in their place", async () => {
  const place = await top("h2");
  await page.getByRole("link", { name: "Changes" }).click();
  await page.locator("ins", { hasText: "slowly" }).waitFor();
  assert.equal(await page.locator("p", { hasText: "Tie it" }).locator("del").textContent(), "quickly");
  assert.ok(Math.abs((await top("h2")) - place) < 2);
  await page.getByRole("link", { name: "Page", exact: true }).click();
  await page.locator("ins").first().waitFor({ state: "detached" });
});

test("broken front matter says why, and the page recovers where it was", async () => {
  const place = await top("h2");
  edit("title: Knots", "title: Knots\npublished: maybe");
  await page.getByText("is neither true nor false").waitFor();
  assert.match(await page.locator("#problems").textContent(), /line 3/);
  assert.ok((await top("#problems")) >= 0);
  edit("published: maybe\n", "");
  await page.locator("#problems .error").first().waitFor({ state: "detached" });
  assert.ok(Math.abs((await top("h2")) - place) < 2);
  assert.equal(await page.locator(".stale").count(), 0);
});

test("a problem links to its place, and an article's HTML runs no script", async () => {
  edit("Paragraph 30 is about sails.", '<img src="x.png" onerror="window.attacked = true">');
  await page.locator("#problems li", { hasText: "x.png" }).getByRole("link").click();
  assert.equal(await page.locator(":target img").getAttribute("src"), "x.png");
  // The policy would stop what the sanitizer had let through.
  const refusal = page.waitForEvent("console", (message) => message.text().includes("Content Security Policy"));
  await page.evaluate(() => document.body.insertAdjacentHTML("beforeend", '<img src="y" onerror="attacked = true">'));
  await refusal;
  assert.equal(await page.evaluate(() => window.attacked), undefined);
});

test("nothing is wider than a phone", async () => {
  edit("Tie it slowly.", `\`\`\`\n${"wide ".repeat(50)}\n\`\`\`\n\n|${" wide |".repeat(20)}\n|${"-|".repeat(20)}`);
  await page.setViewportSize({ width: 360, height: 700 });
  await page.locator("table").waitFor();
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("the static pages work from a folder", async () => {
  write("articles/x.png", readFileSync("docs/preview.png"));
  run(BYLINE, "preview", "--out", "pages");
  await page.goto(pathToFileURL(join(blog, "pages/index.html")).href);
  await page.getByRole("link", { name: "Knots" }).click();
  await page.waitForFunction(() => document.querySelector("#article-body img[src$='x.png']").naturalWidth > 0);
  await page.getByRole("link", { name: "Changes" }).click();
  await page.locator("ins", { hasText: "Fair winds" }).waitFor();
});
