"""Draw the posed meshes that benchmarks/render.py saved, with moderngl on Mesa's llvmpipe.

Arguments: FOLDER WIDTH HEIGHT. It prints its figures as JSON, and does not import jostle.
"""

import json
import os
import sys
import time
from pathlib import Path

import moderngl
import numpy as np

VERTEX = """#version 330
uniform mat4 to_clip, to_light;
in vec3 position, normal, colour; in vec2 uv;
out vec3 at, facing, tint, in_light; out vec2 place;
void main() {
    gl_Position = to_clip * vec4(position, 1);
    in_light = 0.5 + 0.5 * (to_light * vec4(position + 0.008 * normal, 1)).xyz;
    at = position; facing = normal; tint = colour; place = uv;
}"""
LIT = """#version 330
uniform sampler2D base; uniform sampler2DShadow shadows; uniform vec3 towards;
in vec3 at, facing, tint, in_light; in vec2 place; out vec4 pixel;
void main() {
    float lit = texture(shadows, in_light - vec3(0, 0, 0.001));
    pixel = vec4(%s, 1);
}"""
BODY = """texture(base, place).rgb
    * sqrt(tint * (0.4 + 0.7 * lit * max(dot(normalize(facing), towards), 0)))"""
FLOOR = """vec3(0.8, 0.85, 0.9) * (0.75 + 0.25 * lit) * (0.85 + 0.15 * min(1, min(
    abs(fract(2 * at.x) - 0.5) / fwidth(2 * at.x), abs(fract(2 * at.z) - 0.5) / fwidth(2 * at.z))))
"""
DEPTH = "#version 330\nvoid main() {}"


def put(program, name, value):
    if name in program:
        program[name].write(np.asarray(value, "f4").T.tobytes())


class Panel:
    def __init__(self, gl, saved):
        self.gl, self.saved = gl, saved
        self.body, self.floor, self.depth = (
            gl.program(VERTEX, fragment) for fragment in (LIT % BODY, LIT % FLOOR, DEPTH)
        )
        self.moving = gl.buffer(saved["vertices"][0].tobytes(), dynamic=True)
        fixed = gl.buffer(np.c_[saved["colours"], saved["uvs"]].astype("f4").tobytes())
        layout = [(self.moving, "3f 3f", "position", "normal"), (fixed, "3f 2f", "colour", "uv")]
        corners = gl.buffer(saved["triangles"].tobytes())
        self.caster = gl.vertex_array(self.depth, [(self.moving, "3f 12x", "position")], corners)
        self.parts = []
        for level in np.unique(saved["textures"][:, 0]):
            start, width, height = saved["levels"][level].tolist()
            texture = gl.texture((width, height), 4, saved["texels"][start:][: width * height])
            texture.build_mipmaps()
            corners = gl.buffer(saved["triangles"][saved["textures"][:, 0] == level].tobytes())
            self.parts.append((texture, gl.vertex_array(self.body, layout, corners)))
        square = np.array([(x, 0, z, 0, 1, 0) for x in (-30, 30) for z in (-30, 30)], "f4")
        self.ground = gl.vertex_array(
            self.floor, [(gl.buffer(square), "3f 3f", "position", "normal")]
        )
        self.shadows = gl.depth_texture((512, 512))
        self.shadows.repeat_x = self.shadows.repeat_y = False
        self.shadow_pass = gl.framebuffer(depth_attachment=self.shadows)

    def draw(self, frame, target):
        saved, up = self.saved, np.array([0.0, 1.0, 0.0])
        towards = -0.5 * saved["right"] + 1.15 * up + 0.7 * np.cross(saved["right"], up)
        towards /= np.linalg.norm(towards)
        side = np.cross(up, towards) / np.linalg.norm(np.cross(up, towards))
        axes = np.array([side, np.cross(towards, side), -towards / 2]) / (0.7 * saved["scale_m"])
        to_light = np.vstack([np.c_[axes, -axes @ saved["centres"][frame]], (0, 0, 0, 1)])
        self.moving.write(saved["vertices"][frame])
        self.shadow_pass.use()
        self.shadow_pass.clear()
        put(self.depth, "to_clip", to_light)
        self.caster.render()

        x, y, one, depth = saved["projections"][frame]
        width, height = saved["box"][2:]
        to_clip = [2 * x / width - depth, 2 * y / height - depth, depth - 0.2 * one, depth]
        target.viewport = tuple(saved["box"].tolist())
        target.use()
        self.shadows.use(1)
        for program in (self.body, self.floor):
            program["shadows"] = 1
            for name, value in (("to_clip", to_clip), ("to_light", to_light), ("towards", towards)):
                put(program, name, value)
        for texture, part in self.parts:
            texture.use(0)
            part.render()
        self.ground.render(moderngl.TRIANGLE_STRIP)


def main(folder, size):
    os.environ |= {"EGL_PLATFORM": "surfaceless", "LIBGL_ALWAYS_SOFTWARE": "1"}
    gl = moderngl.create_context(standalone=True, backend="egl")
    if "llvmpipe" not in gl.info["GL_RENDERER"]:
        sys.exit(f"the OpenGL driver is {gl.info['GL_RENDERER']}, not llvmpipe")
    gl.enable(moderngl.DEPTH_TEST)
    sampled, resolved = gl.simple_framebuffer(size, samples=4), gl.simple_framebuffer(size)
    panels = [Panel(gl, dict(np.load(path))) for path in sorted(folder.glob("panel*.npz"))]
    pixels = np.empty((size[1], size[0], 4), np.uint8)

    def draw(frame):
        sampled.clear(0.7, 0.75, 0.8, viewport=size)
        for panel in panels:
            panel.draw(frame, sampled)
        gl.copy_framebuffer(resolved, sampled)
        resolved.read_into(pixels, components=4)

    draw(0)
    count, wall_s, cpu_s = (
        len(panels[0].saved["vertices"]),
        time.perf_counter(),
        time.process_time(),
    )
    for frame in range(count):
        draw(frame)
    wall_s, cpu_s = time.perf_counter() - wall_s, time.process_time() - cpu_s
    (folder / "opengl.ppm").write_bytes(b"P6 %d %d 255\n" % size + pixels[..., :3].tobytes())
    print(json.dumps({"fps": count / wall_s, "cpu_ms": 1000 * cpu_s / count}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), (int(sys.argv[2]), int(sys.argv[3])))
