// The page's binary data: deflated, base64, and little-endian like every browser's machine.

const ARRAYS = {
  u1: Uint8Array,
  u2: Uint16Array,
  u4: Uint32Array,
  i2: Int16Array,
  f4: Float32Array,
};

/** A copy of `value` in which every `{blob, kind}` has become a typed array. */
export async function unpack(value, blobs) {
  if (value === null || typeof value !== "object") return value;
  if (Array.isArray(value)) {
    return typeof value[0] === "object" ? Promise.all(value.map((v) => unpack(v, blobs))) : value;
  }
  if (typeof value.blob === "number")
    return new ARRAYS[value.kind](await inflate(blobs[value.blob]));
  const pending = Object.entries(value).map(async ([key, v]) => [key, await unpack(v, blobs)]);
  return Object.fromEntries(await Promise.all(pending));
}

function inflate(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).arrayBuffer();
}
