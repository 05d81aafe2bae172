// The official TypeScript SDK as a client of `rdscope mcp`: node client.cjs BINARY FIXTURES MODE
// `tests/scenes/README.md` has the expected values.

const assert = require("node:assert/strict");
const { join } = require("node:path");
const { Client } = require("@modelcontextprotocol/client");
const { StdioClientTransport } = require("@modelcontextprotocol/client/stdio");

const [binary, fixtures, mode] = process.argv.slice(2);

async function drive(client) {
  const call = async (name, input) => {
    const result = await client.callTool({ name, arguments: input });
    assert.ok(!result.isError, result.content[0].text);
    const answer = JSON.parse(result.content[0].text);
    assert.match(answer.link, /^http:\/\/127\.0\.0\.1:\d+\/#token=/);
    return { ...answer.capture_data, image: result.content[1] };
  };

  const { tools } = await client.listTools();
  assert.ok(tools.some((tool) => tool.name === "pixel_history"));

  const opened = await call("open", { path: join(fixtures, "vk-quads.rdc") });
  assert.deepEqual([opened.api, opened.draws], ["Vulkan", 3]);

  const { events } = await call("find_events", { where: "kind == draw and marker ~ Textured" });
  assert.deepEqual(events.map((event) => event.eid), [26]);

  const picture = await call("picture", { eid: 26 });
  const png = Buffer.from(picture.image.data, "base64");
  assert.deepEqual([picture.image.mimeType, png.toString("latin1", 1, 4), png.readUInt32BE(16)], ["image/png", "PNG", 64]);

  const history = await call("pixel_history", { pixel: [34, 10] });
  assert.deepEqual(history.touches.map((touch) => [touch.eid, touch.kind]), [[9, "clear"], [26, "fragment"]]);
  assert.equal(history.touches[1].after.split(",")[0], "0.0 0.8 0.0 1.0");

  const broken = { capture: join(fixtures, "gl-mistakes.rdc"), quick: true };
  const { problems } = await call("problems", broken);
  assert.match(problems.find((problem) => problem.rule === "index-type").message, /GL_FLOAT/);

  const refused = await client.callTool({ name: "state", arguments: { eid: 99999 } });
  assert.ok(refused.isError);
}

async function main() {
  const client = new Client({ name: "rdscope-tests", version: "1" }, { versionNegotiation: { mode } });
  await client.connect(new StdioClientTransport({ command: binary, args: ["mcp", "--device", "cpu"], env: process.env }));
  try {
    await drive(client);
    console.log(client.getNegotiatedProtocolVersion());
  } finally {
    await client.close();
  }
}

main();
