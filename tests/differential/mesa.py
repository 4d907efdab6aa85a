"""Draws a fragment shader with Mesa's OpenGL ES, as the reference for what it means."""

import ctypes
from ctypes import byref, c_char_p, c_int, c_uint, c_void_p

EGL_PLATFORM_SURFACELESS_MESA = 0x31DD
EGL_CONTEXT_MAJOR_VERSION = 0x3098
EGL_NONE = 0x3038
GL_TRIANGLES = 0x0004
GL_UNSIGNED_BYTE = 0x1401
GL_RGBA = 0x1908
GL_COLOR_BUFFER_BIT = 0x4000
GL_RGBA8 = 0x8058
GL_FRAGMENT_SHADER = 0x8B30
GL_VERTEX_SHADER = 0x8B31
GL_LINK_STATUS = 0x8B82
GL_COLOR_ATTACHMENT0 = 0x8CE0
GL_FRAMEBUFFER = 0x8D40
GL_RENDERBUFFER = 0x8D41

FULL_SCREEN = """#version 300 es
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0); }
"""


class Mesa:
    """Raises OSError where there is no EGL that works without a display."""

    def __init__(self, size):
        self._size = size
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
        gl.glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, size, size)
        gl.glGenFramebuffers(1, byref(frame))
        gl.glBindFramebuffer(GL_FRAMEBUFFER, frame)
        gl.glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, target)
        gl.glViewport(0, 0, size, size)

    def draw(self, fragment):
        """The RGBA8 pixels, bottom row first, with `uniform float onef` set to 1."""
        gl = self._gl
        program = self._link(fragment)
        gl.glUseProgram(program)
        gl.glUniform1f(gl.glGetUniformLocation(program, b"onef"), ctypes.c_float(1.0))
        gl.glClear(GL_COLOR_BUFFER_BIT)
        gl.glDrawArrays(GL_TRIANGLES, 0, 3)
        pixels = ctypes.create_string_buffer(self._size * self._size * 4)
        gl.glReadPixels(0, 0, self._size, self._size, GL_RGBA, GL_UNSIGNED_BYTE, pixels)
        gl.glDeleteProgram(program)
        return pixels.raw

    def _link(self, fragment):
        gl = self._gl
        program = gl.glCreateProgram()
        log = ctypes.create_string_buffer(4096)
        for kind, source in (GL_VERTEX_SHADER, FULL_SCREEN), (GL_FRAGMENT_SHADER, fragment):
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
