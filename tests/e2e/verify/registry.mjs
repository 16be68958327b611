// A registry on loopback that serves one tarball, and adds a line to a file for each request.
// Usage: node registry.mjs TARBALL REQUESTS_FILE. It prints its port.
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import process from "node:process";

const [tarball, requests] = process.argv.slice(2);

const server = createServer((request, response) => {
  appendFileSync(requests, `${request.url}\n`);
  const found = request.url === "/greeting/-/greeting-1.0.0.tgz";
  response.writeHead(found ? 200 : 404).end(found ? readFileSync(tarball) : "{}");
});

server.listen(0, "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  process.stdout.write(`${port}\n`);
});
