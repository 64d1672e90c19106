"""Running a study in the browser. The page's JavaScript is in viewer/src/study."""
