// Prints the milliseconds that loading the library takes once cdk8s is loaded.
require('cdk8s');

const start = performance.now();
require('cdk8s-argocd');
console.log(performance.now() - start);
