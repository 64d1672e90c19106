"""Built-in props: simple shapes, and the things made of them."""
