channels: [conda-forge]
dependencies:
  - argocd-cli=3.4.3
  - kubernetes-server=1.34.3
  - kubernetes-client=1.34.3
  - kubernetes-helm=4.2.0
  - etcd=3.4.16
  - redis-server=8.8.0
  - kustomize=5.8.1
  - terraform=1.15.5
  - opentofu=1.11.5
  - terraform-provider-helm=3.1.2
  - terraform-provider-kubernetes=3.1.0
  - time=1.9
  - kubeseal=0.27.1
