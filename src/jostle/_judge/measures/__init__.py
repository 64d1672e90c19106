"""Measures taken on the real skinned mesh. docs/reference/measures.md defines them."""
