// Runs every script's tests in one browser, on the pages that page.test makes.

for (const name of ["report", "links", "panes", "cards", "diff"]) require(`./${name}.js`);
