/** Opens pages in headless Chromium, and watches them through its DevTools protocol. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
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
    const evaluate = async (expression) =>
      (await tab("Runtime.evaluate", { expression, returnByValue: true })).result.value;

    for (const domain of ["Log", "Runtime", "Network"]) await tab(`${domain}.enable`);
    await tab("Emulation.setDeviceMetricsOverride", {
      width,
      height: 900,
      deviceScaleFactor: 1,
      mobile: false,
    });
    await tab("Page.navigate", { url });
    await until("the page has loaded", () =>
      evaluate("location.protocol !== 'about:' && document.readyState === 'complete'"),
    );
    return {
      evaluate,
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
    async open(file: string, width: number) {
      await using tab = await visit(Bun.pathToFileURL(file).href, width);
      await tab.evaluate(
        "for (const part of document.querySelectorAll('details')) part.open = true",
      );
      return { text: await tab.evaluate("document.body.innerText"), faults: await tab.faults() };
    },
    async [Symbol.asyncDispose]() {
      socket.close();
      chromium.kill();
      await chromium.exited;
    },
  };
}
