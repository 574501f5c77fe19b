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

  return {
    /** Faults are console messages, requests, and a page wider than its window. */
    async open(file: string, width: number) {
      const url = Bun.pathToFileURL(file).href;
      const { targetId } = await send("Target.createTarget", { url: "about:blank" });
      const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
      const tab = (method, params = {}) => send(method, params, sessionId);
      const seen = () => events.filter((event) => event.sessionId === sessionId);
      const evaluate = async (expression) =>
        (await tab("Runtime.evaluate", { expression })).result.value;

      for (const domain of ["Log", "Runtime", "Network"]) await tab(`${domain}.enable`);
      await tab("Emulation.setDeviceMetricsOverride", {
        width,
        height: 900,
        deviceScaleFactor: 1,
        mobile: false,
      });
      await tab("Page.navigate", { url });
      await until("the page has loaded", () =>
        evaluate("location.protocol === 'file:' && document.readyState === 'complete'"),
      );
      await evaluate("for (const part of document.querySelectorAll('details')) part.open = true");
      const excess = await evaluate("document.documentElement.scrollWidth - innerWidth");
      const text = await evaluate("document.body.innerText");
      const faults = [...faultsIn(seen(), url), ...(excess > 0 ? [`${excess} px too wide`] : [])];
      await send("Target.closeTarget", { targetId });
      return { text, faults };
    },
    async [Symbol.asyncDispose]() {
      socket.close();
      chromium.kill();
      await chromium.exited;
    },
  };
}
