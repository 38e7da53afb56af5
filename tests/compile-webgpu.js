// Usage: node compile-webgpu.js CHROMIUM FOLDER. See scripts/webgpu-check.
const fs = require("fs");
const http = require("http");
const path = require("path");
const { chromium } = require("playwright-core");

// Cuesta's shaders leave their bindings to be numbered.
function withBindings(text) {
  let binding = 0;
  const resource = /\bvar(?=<(uniform|storage)|\s+\w+\s*:\s*(texture_|sampler))/g;
  return text.replace(resource, () => `@group(0) @binding(${binding++}) var`);
}

// Runs in the page.
async function compile(code) {
  self.device ??= await (await navigator.gpu.requestAdapter()).requestDevice();
  const { messages } = await self.device.createShaderModule({ code }).getCompilationInfo();
  const lines = code.split("\n");
  const errors = messages.filter((message) => message.type === "error");
  return errors.map((error) => `${error.message}\n    ${lines[error.lineNum - 1]?.trim()}`);
}

async function main([executablePath, folder]) {
  // WebGPU needs a secure context, which a page on this machine is.
  const server = http.createServer((_, response) => response.end()).listen(0, "127.0.0.1");
  const args = ["--enable-unsafe-webgpu", "--use-webgpu-adapter=swiftshader"];
  const browser = await chromium.launch({ executablePath, args });
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  if ((await page.evaluate(compile, "fn broken(")).length === 0) throw new Error("the compiler accepts anything");

  const files = fs.readdirSync(folder);
  const refused = new Map();
  for (const file of files) {
    for (const error of await page.evaluate(compile, withBindings(fs.readFileSync(path.join(folder, file), "utf8")))) {
      refused.set(error, [...(refused.get(error) ?? []), file]);
    }
  }
  refused.forEach((users, error) => console.log(`${users[0]}, and ${users.length - 1} more: ${error}`));
  console.log(`Chromium ${browser.version()}: ${files.length} shaders, ${refused.size} different errors`);
  await browser.close();
  server.close();
  process.exitCode = refused.size > 0 || files.length === 0 ? 1 : 0;
}

main(process.argv.slice(2));
