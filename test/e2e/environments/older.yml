channels: [conda-forge]
dependencies:
  - argocd-cli=2.12.3
  - kubernetes-helm=3.19.0
  - kubernetes-server=1.29.4
