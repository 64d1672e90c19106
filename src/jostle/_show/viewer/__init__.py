"""The browser page. Python packs values into it; the script that draws them is in /viewer."""
