"""Measures taken on the real skinned mesh. docs/measures.md defines them."""
