// Prints the Khronos validator's findings on a .glb file as JSON. `scripts/setup --tests` installs it.
const validator = require("../target/tools/node_modules/gltf-validator");
const bytes = new Uint8Array(require("fs").readFileSync(process.argv[2]));
validator.validateBytes(bytes).then((report) => console.log(JSON.stringify(report.issues)));
