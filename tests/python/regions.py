"""Shared memory as a caller with no Ocula client makes it, and as the client's arrays show it."""

import fcntl
import mmap
import os
import socket

import numpy as np

MIB = 1 << 20


def memfd(size, seals=fcntl.F_SEAL_SHRINK):
    descriptor = os.memfd_create("test", os.MFD_ALLOW_SEALING)
    os.ftruncate(descriptor, size)
    fcntl.fcntl(descriptor, fcntl.F_ADD_SEALS, seals)
    return descriptor


def offer(stack, path, descriptors, greeting=b"ocula/1"):
    connection = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
    connection.settimeout(60)
    connection.connect(path)
    socket.send_fds(connection, [greeting], descriptors)
    for descriptor in descriptors:
        stack.callback(os.close, descriptor)
    return connection, connection.recv(1024).decode()


class Region:
    def __init__(self, stack, path, size=8 * MIB):
        descriptor = memfd(size)
        self.connection, answer = offer(stack, path, [descriptor])
        verdict, self.handle = answer.split(" ")
        assert verdict == "ok"
        self.bytes = np.frombuffer(mmap.mmap(descriptor, size), np.uint8)

    def range(self, offset, length):
        return {"region": self.handle, "offset": offset, "length": length}

    def put(self, array, element_type=1, offset=0):
        self.bytes[offset : offset + array.nbytes] = np.frombuffer(array.tobytes(), np.uint8)
        shared = self.range(offset, array.nbytes)
        return {"element_type": element_type, "shape": array.shape, "shared": shared}

    def get(self, tensor, dtype):
        start = tensor.shared.offset
        return self.bytes[start : start + tensor.shared.length].view(dtype).reshape(tensor.shape)


def is_shared(array):
    """Whether one of the client's arrays lies in a region."""
    while isinstance(array, np.ndarray) and not hasattr(array, "region"):
        array = array.base
    return hasattr(array, "region")
