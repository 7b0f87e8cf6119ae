// node report_pages.cjs WORD PAGE...: the CPU time that Chromium's main thread takes
// to open each report, and for the slowest key of typing WORD into its search.
// It needs playwright-core on NODE_PATH, and chromium on the PATH.
const { execSync } = require("node:child_process");
const { statSync } = require("node:fs");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

async function measure(browser, path, word) {
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  let before = 0;
  const lap = async () => {
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
    const { metrics } = await session.send("Performance.getMetrics");
    const start = before;
    before = metrics.find(({ name }) => name === "TaskDuration").value;
    return before - start;
  };
  await page.goto(pathToFileURL(path).href, { timeout: 0 });
  const load = await lap();
  await page.locator("input").last().focus();
  await lap();
  let slowest = 0;
  for (const key of word) {
    await page.keyboard.type(key);
    slowest = Math.max(slowest, await lap());
  }
  const size = (statSync(path).size / 1e6).toFixed(1);
  console.log(`| ${path} | ${size} MB | ${load.toFixed(2)} s | ${slowest.toFixed(2)} s |`);
  await page.close();
}

(async () => {
  const [word, ...paths] = process.argv.slice(2);
  const executablePath = execSync("command -v chromium").toString().trim();
  const browser = await chromium.launch({ executablePath });
  for (const path of paths) await measure(browser, path, word);
  await browser.close();
})();
