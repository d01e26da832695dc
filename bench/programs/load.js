// Prints the milliseconds that loading every class of the library takes once cdk8s is loaded.
require('cdk8s');

const start = performance.now();
Object.values(require('cdk8s-argocd'));
console.log(performance.now() - start);
