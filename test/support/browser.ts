/** Opens pages in headless Chromium, and watches them through its DevTools protocol. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { clipped, links, seriousFaults } from "./in-page.ts";
import { needs } from "./needs.ts";
import { tempFolder, until } from "./scripts.ts";

const CHROMIUM = Bun.which("chromium") ?? Bun.which("chromium-browser");
export const testWithChromium = needs(CHROMIUM, "chromium on the PATH");

const FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--remote-debugging-port=0",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

async function connect(profile: string) {
  const portFile = join(profile, "DevToolsActivePort");
  const lines = () => (existsSync(portFile) ? readFileSync(portFile, "utf8").split("\n") : []);
  await until("Chromium has started", () => lines().length > 1);
  const [port, path] = lines();
  const socket = new WebSocket(`ws://127.0.0.1:${port}${path}`);
  await new Promise((resolve, reject) =>
    Object.assign(socket, { onopen: resolve, onerror: reject }),
  );

  const events = [];
  const calls = [];
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    if (message.id === undefined) events.push(message);
    else if (message.error) calls[message.id].reject(new Error(message.error.message));
    else calls[message.id].resolve(message.result);
  };
  const send = (method, params = {}, sessionId = undefined) => {
    const id = calls.push(Promise.withResolvers()) - 1;
    socket.send(JSON.stringify({ id, method, params, sessionId }));
    return calls[id].promise;
  };
  return { send, events, socket };
}

function faultsIn(events, url: string): string[] {
  return events.flatMap(({ method, params }) => {
    if (method === "Log.entryAdded") return `console: ${params.entry.text}`;
    if (method === "Runtime.consoleAPICalled") return `console: ${params.args[0]?.value}`;
    if (method === "Runtime.exceptionThrown") return `console: ${params.exceptionDetails.text}`;
    const request = method === "Network.requestWillBeSent" && params.request.url;
    return request && request !== url && !request.startsWith("data:") ? `request: ${request}` : [];
  });
}

const OPEN_ALL = "for (const part of document.querySelectorAll('details')) part.open = true";

/** A scheme changes colours alone, so axe-core's other rules need only run once at each width. */
const VIEWS = [
  [390, "light", undefined],
  [390, "dark", ["color-contrast", "link-in-text-block"]],
  [1280, "light", ["color-contrast", "link-in-text-block"]],
  [1280, "dark", undefined],
];

function resolves(link: string): boolean {
  const { hash, protocol } = new URL(link);
  if (protocol !== "file:") return false;
  const file = Bun.fileURLToPath(link);
  const id = Bun.escapeHTML(decodeURIComponent(hash.slice(1)));
  return existsSync(file) && (!hash || readFileSync(file, "utf8").includes(` id="${id}"`));
}

/** Use with `await using`. */
export async function startBrowser() {
  const profile = tempFolder();
  const chromium = Bun.spawn([CHROMIUM, ...FLAGS, `--user-data-dir=${profile}`, "about:blank"], {
    stdout: "ignore",
    stderr: "ignore",
  });
  const { send, events, socket } = await connect(profile).catch((error) => {
    chromium.kill();
    throw error;
  });

  /** A tab, for `await using`. */
  async function visit(url: string, width = 1000) {
    const { targetId } = await send("Target.createTarget", { url: "about:blank" });
    const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
    const tab = (method, params = {}) => send(method, params, sessionId);
    const seen = () => events.filter((event) => event.sessionId === sessionId);
    const evaluate = async (expression, awaitPromise = false) =>
      (await tab("Runtime.evaluate", { expression, awaitPromise, returnByValue: true })).result
        .value;
    const resize = (width) =>
      tab("Emulation.setDeviceMetricsOverride", {
        width,
        height: 900,
        deviceScaleFactor: 1,
        mobile: false,
      });

    for (const domain of ["Log", "Runtime", "Network"]) await tab(`${domain}.enable`);
    await resize(width);
    await tab("Page.navigate", { url });
    await until("the page has loaded", () =>
      evaluate("location.protocol !== 'about:' && document.readyState === 'complete'"),
    );
    return {
      evaluate,
      resize,
      send: tab,
      setScheme: (value) =>
        tab("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value }] }),
      /** The expression's first true value. An error on the page ends the wait. */
      async waitFor(expression: string) {
        await until(expression, () => {
          const thrown = seen().find(({ method }) => method === "Runtime.exceptionThrown");
          if (thrown) throw new Error(thrown.params.exceptionDetails.exception.description);
          return evaluate(expression);
        });
        return evaluate(expression);
      },
      /** Console messages, requests, and a page wider than its window. */
      async faults() {
        const excess = await evaluate("document.documentElement.scrollWidth - innerWidth");
        return [...faultsIn(seen(), url), ...(excess > 0 ? [`${excess} px too wide`] : [])];
      },
      [Symbol.asyncDispose]: () => send("Target.closeTarget", { targetId }),
    };
  }

  return {
    visit,
    /** All that is wrong with a report, on a phone and at a desk, in light and in dark. */
    async audit(file: string) {
      await using tab = await visit(Bun.pathToFileURL(file).href);
      const run = async (check, ...args) => {
        const found = await tab.evaluate(`(${check})(...${JSON.stringify(args)})`, true);
        if (!Array.isArray(found)) throw new Error(`${check.name} failed on ${file}`);
        return found;
      };
      await tab.evaluate(OPEN_ALL);
      await tab.evaluate(readFileSync(require.resolve("axe-core/axe.min.js"), "utf8"));
      const faults = (await run(links))
        .filter((link) => !resolves(link))
        .map((link) => `broken link: ${link}`);
      for (const [width, scheme, rules] of VIEWS) {
        await tab.resize(width);
        await tab.setScheme(scheme);
        const found = [
          ...(await tab.faults()),
          ...(await run(clipped)),
          ...(await run(seriousFaults, rules)),
        ];
        faults.push(...found.map((fault) => `${width} px, ${scheme}: ${fault}`));
      }
      return faults;
    },
    async [Symbol.asyncDispose]() {
      socket.close();
      chromium.kill();
      await chromium.exited;
    },
  };
}
