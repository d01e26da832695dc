import * as path from 'path';
import { Chart } from 'cdk8s';
import { Cluster, crdBundle, fromRelease, fullChart, HELMS, plantApplication, Terraform, TERRAFORMS } from './harness';
import { ArgoCrdKind, ArgoCrdSource, ArgoCrdTerraformResource } from '../../src';
import { docBlock } from '../support/docs';
import { scratch, writeFiles } from '../support/files';

describe.each(TERRAFORMS.map((program, i) => ({ program, helm: HELMS[1 - i] })))(
  '$program, and then $helm.name',
  ({ program, helm }) => {
    const handOver = async (cluster: Cluster, commands: string) => {
      await cluster.shell(commands, { env: { ...cluster.env(helm.bin), CHART: scratch(await fullChart('v2.12.13')) } });
      expect(await cluster.get('configmap/from-chart')).toBeDefined();
    };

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

        await handOver(cluster, docBlock('crds-handover'));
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
        await handOver(cluster, docBlock('crds-adopt'));
        await expectSameObjects();
      });
    });
  },
);
