"""Hair, skirts, capes and tails on bones of their own, which hang, swing and stay outside."""
