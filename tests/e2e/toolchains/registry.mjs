// A registry on loopback for npm's and Python's clients. It serves what `./dev setup` has downloaded, and the package
// `greeting` if the test has published one.
// Usage: node registry.mjs PROJECTS_FOLDER WHEELS_FOLDER GREETING_FOLDER. It prints its port.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import process from "node:process";

const [projects, wheels, greeting] = process.argv.slice(2);

const readJson = (file) => JSON.parse(readFileSync(file, "utf8"));

/** The function that gives the body at each path, from the registry's address. */
const routes = new Map();

/** The manifests of each npm package, by version. */
const releases = new Map();

function publish(manifest, integrity, readTarball) {
  const { name, version } = manifest;
  const tarball = `/${name}/-/${name.split("/").pop()}-${version}.tgz`;
  routes.set(tarball, readTarball);

  releases.set(name, { ...releases.get(name), [version]: { ...manifest, dist: { integrity, tarball } } });
  routes.set(`/${name}`, (address) => describe(name, address));
}

function describe(name, address) {
  const versions = structuredClone(releases.get(name));
  const time = {};

  for (const manifest of Object.values(versions)) {
    manifest.dist.tarball = address + manifest.dist.tarball;
    time[manifest.version] = "2020-01-01T00:00:00.000Z";
  }

  const newestFirst = Object.keys(versions).sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
  return JSON.stringify({ name, versions, time, "dist-tags": { latest: newestFirst[0] } });
}

/** npm keeps each download under its digest. A package for another system was not downloaded, and has no code. */
function publishDownloads() {
  for (const [folder, locked] of Object.entries(readJson(`${projects}/package-lock.json`).packages)) {
    const { version, integrity, os, cpu, libc } = locked;
    const manifest = `${projects}/${folder}/package.json`;

    if (!existsSync(manifest)) {
      const empty = { name: folder.split("node_modules/").pop(), version, os, cpu, libc };
      writeFileSync(`${greeting}/empty/package.json`, JSON.stringify(empty));
      publishFolder("empty");
    } else if (integrity) {
      const [algorithm, digest] = integrity.split("-");
      const hex = Buffer.from(digest, "base64").toString("hex");
      const file = `${projects}/downloads/_cacache/content-v2/${algorithm}/${hex.replace(/(..)(..)/, "$1/$2/")}`;
      publish(readJson(manifest), integrity, () => readFileSync(file));
    }
  }
}

function publishFolder(name) {
  const tarball = execFileSync("tar", ["-cz", "-C", greeting, name]);
  const integrity = `sha512-${createHash("sha512").update(tarball).digest("base64")}`;
  publish(readJson(`${greeting}/${name}/package.json`), integrity, () => tarball);
}

function publishWheels() {
  for (const file of readdirSync(wheels)) {
    const read = () => readFileSync(`${wheels}/${file}`);
    const link = () => `/wheels/${file}#sha256=${createHash("sha256").update(read()).digest("hex")}`;

    routes.set(`/wheels/${file}`, read);
    routes.set(`/simple/${file.split("-")[0].replaceAll("_", "-")}/`, () => `<a href="${link()}">${file}</a>`);
  }
}

publishWheels();
if (existsSync(`${greeting}/package`)) {
  mkdirSync(`${greeting}/empty`);
  publishDownloads();
  publishFolder("package");
}

const server = createServer((request, response) => {
  const route = routes.get(decodeURIComponent(request.url));
  const body = route?.(`http://${request.headers.host}`) ?? "{}";
  const type = request.url.startsWith("/simple/") ? "text/html" : "application/json";

  response.writeHead(route ? 200 : 404, { "content-type": type, "content-length": Buffer.byteLength(body) }).end(body);
});

// A busy client may come back to its connection late.
server.keepAliveTimeout = 0;
server.listen(0, "127.0.0.1", () => process.stdout.write(`${server.address().port}\n`));
