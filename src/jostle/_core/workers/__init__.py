"""Work in other processes, which may crash or hang without taking ours down.

A worker is a new interpreter, as with spawn, but not `multiprocessing`'s: so it never imports the
user's `__main__`, its threads are set before numpy loads, and a daemonic process may start it.
"""
