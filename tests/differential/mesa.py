"""Draws a fragment shader with Mesa's OpenGL ES, as the reference for what it means."""

import ctypes
from ctypes import byref, c_char_p, c_int, c_uint, c_void_p

import numpy

EGL_PLATFORM_SURFACELESS_MESA = 0x31DD
EGL_CONTEXT_MAJOR_VERSION = 0x3098
EGL_NONE = 0x3038
GL_TRIANGLES = 0x0004
GL_FLOAT = 0x1406
GL_RGBA = 0x1908
GL_COLOR_BUFFER_BIT = 0x4000
GL_RGBA32F = 0x8814
GL_FRAGMENT_SHADER = 0x8B30
GL_VERTEX_SHADER = 0x8B31
GL_LINK_STATUS = 0x8B82
GL_COLOR_ATTACHMENT0 = 0x8CE0
GL_FRAMEBUFFER = 0x8D40
GL_RENDERBUFFER = 0x8D41
GL_TEXTURE0 = 0x84C0
GL_TEXTURE_CUBE_MAP_POSITIVE_X = 0x8515
_TARGETS = {"2d": 0x0DE1, "3d": 0x806F, "cube": 0x8513, "2d_array": 0x8C1A}
# The internal format, the format and the type.
_FORMATS = {
    "rgba32f": (GL_RGBA32F, GL_RGBA, GL_FLOAT),
    "rgba32i": (0x8D82, 0x8D99, 0x1404),
    "rgba32ui": (0x8D70, 0x8D99, 0x1405),
    "depth32f": (0x8CAC, 0x1902, GL_FLOAT),
}
_NEAREST = {0x2800: 0x2600, 0x2801: 0x2700}  # the filters, with mipmaps
_COMPARE = {0x884C: 0x884E}  # against the reference, by the default function LEQUAL

FULL_SCREEN = """#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0); }
"""


class Mesa:
    """Raises OSError where there is no EGL that works without a display."""

    def __init__(self, size):
        self._size = size
        self._units = {}
        egl = ctypes.CDLL("libEGL.so.1")
        gl = self._gl = ctypes.CDLL("libGLESv2.so.2")
        egl.eglGetPlatformDisplay.restype = egl.eglCreateContext.restype = c_void_p
        display = c_void_p(egl.eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, None, None))
        egl.eglInitialize(display, None, None)
        attributes = (c_int * 3)(EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE)
        context = egl.eglCreateContext(display, None, None, attributes)
        if not context or not egl.eglMakeCurrent(display, None, None, c_void_p(context)):
            raise OSError(f"EGL gave no OpenGL ES 3 context: error {egl.eglGetError():#x}")
        target, frame = c_uint(), c_uint()
        gl.glGenRenderbuffers(1, byref(target))
        gl.glBindRenderbuffer(GL_RENDERBUFFER, target)
        gl.glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA32F, size, size)
        gl.glGenFramebuffers(1, byref(frame))
        gl.glBindFramebuffer(GL_FRAMEBUFFER, frame)
        gl.glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target)
        gl.glViewport(0, 0, size, size)

    def add_texture(self, name, resource):
        """For the sampler `name` in every later draw. It repeats, and gives the nearest texel."""
        gl, target, texture = self._gl, _TARGETS[resource.kind], c_uint()
        internal, *layout = _FORMATS[resource.format]
        gl.glActiveTexture(GL_TEXTURE0 + self._units.setdefault(name, len(self._units)))
        gl.glGenTextures(1, byref(texture))
        gl.glBindTexture(target, texture)
        for level, data in enumerate(resource.levels):
            width, height, depth = resource.extent(level)
            if resource.kind in ("3d", "2d_array"):
                gl.glTexImage3D(target, level, internal, width, height, depth, 0, *layout, data)
                continue
            first = GL_TEXTURE_CUBE_MAP_POSITIVE_X if resource.kind == "cube" else target
            for face in range(depth):
                texels = data[face * len(data) // depth :]
                gl.glTexImage2D(first + face, level, internal, width, height, 0, *layout, texels)
        for parameter, value in (_NEAREST | (_COMPARE if resource.format == "depth32f" else {})).items():
            gl.glTexParameteri(target, parameter, value)

    def draw(self, fragment, vertex=FULL_SCREEN):
        """Floats by row from the bottom, column and channel, with `uniform float onef` set to 1."""
        gl = self._gl
        program = self._link(vertex, fragment)
        gl.glUseProgram(program)
        gl.glUniform1f(gl.glGetUniformLocation(program, b"onef"), ctypes.c_float(1.0))
        for name, unit in self._units.items():
            gl.glUniform1i(gl.glGetUniformLocation(program, name.encode()), unit)
        gl.glClear(GL_COLOR_BUFFER_BIT)
        gl.glDrawArrays(GL_TRIANGLES, 0, 3)
        pixels = ctypes.create_string_buffer(self._size * self._size * 16)
        gl.glReadPixels(0, 0, self._size, self._size, GL_RGBA, GL_FLOAT, pixels)
        gl.glDeleteProgram(program)
        return numpy.frombuffer(pixels.raw, numpy.float32).reshape(self._size, self._size, 4)

    def _link(self, vertex, fragment):
        gl = self._gl
        program = gl.glCreateProgram()
        log = ctypes.create_string_buffer(4096)
        for kind, source in (GL_VERTEX_SHADER, vertex), (GL_FRAGMENT_SHADER, fragment):
            shader = gl.glCreateShader(kind)
            gl.glShaderSource(shader, 1, byref(c_char_p(source.encode())), None)
            gl.glCompileShader(shader)
            gl.glGetShaderInfoLog(shader, len(log), None, log)
            gl.glAttachShader(program, shader)
            gl.glDeleteShader(shader)
        gl.glLinkProgram(program)
        is_linked = c_int()
        gl.glGetProgramiv(program, GL_LINK_STATUS, byref(is_linked))
        if not is_linked.value:
            raise ValueError(f"Mesa refused the shader: {log.value.decode()}")
        return program
