import * as path from 'path';
import { Chart } from 'cdk8s';
import {
  adoptingChart,
  Cluster,
  crdBundle,
  expectAdoptedAndProtected,
  fromRelease,
  handOver,
  HELMS,
  plantApplication,
  Terraform,
  TERRAFORMS,
} from './harness';
import { ArgoCrdKind, ArgoCrdSource, ArgoCrdTerraformResource, HelmBootstrap, HelmChart } from '../../src';
import { GIT, helmApp, newChart } from '../support/constructs';
import { docBlock } from '../support/docs';
import { writeFiles } from '../support/files';

describe.each(TERRAFORMS.map((program, i) => ({ program, helm: HELMS[1 - i] })))(
  '$program, and then $helm.name',
  ({ program, helm }) => {
    describe('helm_release', () => {
      const cluster = new Cluster();

      test('applies, upgrades, and loses no Application to destroy or to a handover', async () => {
        const terraform = new Terraform(program, cluster);
        const write = (source: ArgoCrdSource) =>
          crdBundle({ source }).writeTerraform(path.join(terraform.folder, 'out', 'terraform'));
        write(ArgoCrdSource.schemaless());
        await terraform.init({ 'main.tf': docBlock('crds-module') });
        await terraform.run('fmt', '-check', '-recursive', '-diff');
        await terraform.converge();
        const expectSameObjects = await plantApplication(cluster);

        await terraform.run('destroy', '-auto-approve');
        await expectSameObjects();
        await terraform.run('apply', '-auto-approve');
        write(fromRelease('v2.12.13'));
        await terraform.converge();
        expect(await cluster.kubectl('get', 'crd/applications.argoproj.io', '-o', 'json')).toContain('valuesObject');

        await handOver(cluster, helm.bin, docBlock('crds-handover'), 'v2.13.9');
        await terraform.run('destroy', '-auto-approve');
        await expectSameObjects();
      });
    });

    describe('helm_release and then a bootstrap module', () => {
      const cluster = new Cluster();

      test('hands over with no step outside Terraform', async () => {
        const terraform = new Terraform(program, cluster);
        const out = path.join(terraform.folder, 'out');
        const crds = crdBundle({ source: ArgoCrdSource.schemaless() });
        crds.writeTerraform(path.join(out, 'terraform'));
        const argoCd = helmApp(
          { chart: HelmChart.fromGit(GIT, '.'), destination: { namespace: 'argocd' }, values: crds.chartValues },
          newChart(),
          'argocd',
        );
        new HelmBootstrap([argoCd]).writeTerraform(path.join(out, 'argocd'), {
          takeOwnership: true,
          localCopies: { [GIT]: await adoptingChart('v2.6.15') },
        });

        await terraform.init({ 'main.tf': docBlock('crds-module'), 'argocd.tf': docBlock('crds-bootstrap') });
        await terraform.converge();
        await expectAdoptedAndProtected(cluster);
        const expectSameObjects = await plantApplication(cluster);
        await terraform.run('destroy', '-auto-approve');
        await expectSameObjects();
      });
    });

    describe('kubernetes_manifest', () => {
      const cluster = new Cluster();

      test('imports, plans empty, refuses destroy, forgets a dropped kind, and hands over', async () => {
        const terraform = new Terraform(program, cluster);
        const source = fromRelease('v2.12.13');
        const write = (bundle: ReturnType<typeof crdBundle>) =>
          bundle.writeTerraform(path.join(terraform.folder, 'out', 'manifests'), {
            resource: ArgoCrdTerraformResource.KUBERNETES_MANIFEST,
          });
        await cluster.apply(
          Chart.of(crdBundle({ source, kinds: [ArgoCrdKind.APPLICATION, ArgoCrdKind.APP_PROJECT] })),
          '--server-side',
          '--field-manager=helm',
        );
        const expectSameObjects = await plantApplication(cluster);

        write(crdBundle({ source, kinds: [ArgoCrdKind.APP_PROJECT] }));
        await terraform.init({ 'main.tf': docBlock('crds-import') });
        await terraform.run('fmt', '-check', '-recursive', '-diff');
        await terraform.converge();
        expect((await terraform.attempt('destroy', '-auto-approve')).stderr).toContain('prevent_destroy');

        const [provider, module] = docBlock('crds-import').split('\n\n');
        write(crdBundle({ source: ArgoCrdSource.schemaless(), kinds: [ArgoCrdKind.APPLICATION_SET] }));
        writeFiles(terraform.folder, { 'main.tf': `${provider}\n${module}\n` });
        await terraform.converge();
        await expectSameObjects();

        writeFiles(terraform.folder, { 'main.tf': `${provider}\n${docBlock('crds-removed')}` });
        await terraform.converge();
        await handOver(cluster, helm.bin, docBlock('crds-adopt'), 'v2.12.13');
        await expectSameObjects();
      });
    });
  },
);
