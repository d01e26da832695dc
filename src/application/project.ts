import { Construct } from 'constructs';
import { SYNC_WAVE } from './annotations';
import { checkDuplicates } from './duplicate-checks';
import { checkProject, checkProjectUsers } from './project-checks';
import {
  ArgoProjectProps,
  ArgoProjectRole,
  ArgoSyncWindow,
  PROJECT_FIELDS,
  PROJECT_SPEC,
  ProjectSpec,
  ROLE,
  SYNC_WINDOW,
} from './project-options';
import { allowing, usersOf } from './project-users';
import { IArgoProject } from './spec-options';
import { waveBefore } from './waves';
import { ArgoInstance } from '../core/instance';
import { Manifest, METADATA } from '../core/manifest';
import { Report } from '../core/report';
import { ArgoResource, readConstructProps, RenderContext, Rendered } from '../core/resource';
import { Tree } from '../core/tree';
import { flag, required, Shape, struct, toSpec } from '../util/shape';
import { readArgument, readTexts } from '../util/shape-reader';

const PROPS = struct<ArgoProjectProps>(
  { ...PROJECT_FIELDS, metadata: METADATA, allowWhatIsUsed: flag },
  { name: 'metadata.name' },
);

/** An Argo CD AppProject: what its Applications may deploy, from where, to where and when. */
export class ArgoProject extends ArgoResource implements IArgoProject {
  /** A project that is defined elsewhere. */
  public static fromName(name: string): IArgoProject {
    readTexts('ArgoProject.fromName', { name });
    return { name };
  }

  private props: ArgoProjectProps;

  constructor(scope: Construct, id: string, props: ArgoProjectProps = {}) {
    const given = readConstructProps(scope, id, props, PROPS);
    super(scope, id, 'AppProject', given.metadata);
    this.props = given;
    Tree.of(this).add(this, checkDuplicates, checkProjectUsers);
  }

  /** Adds a role. */
  public addRole(role: ArgoProjectRole): void {
    this.change({ roles: [...(this.props.roles ?? []), readArgument(this.node.path, 'role', role, required(ROLE))] });
  }

  /** Adds a sync window. */
  public addSyncWindow(window: ArgoSyncWindow): void {
    this.change({
      syncWindows: [
        ...(this.props.syncWindows ?? []),
        readArgument(this.node.path, 'window', window, required(SYNC_WINDOW)),
      ],
    });
  }

  /** @internal */
  protected get _specShape(): Shape {
    return PROJECT_SPEC;
  }

  /** @internal */
  protected _render({ instance }: RenderContext): Rendered {
    const users = usersOf(this);
    const spec = toSpec<ProjectSpec>(
      this.props.allowWhatIsUsed ? allowing(this.props, users, instance) : this.props,
      PROJECT_SPEC,
    );
    const wave =
      this.metadata.toJson().annotations?.[SYNC_WAVE] ??
      waveBefore(
        this,
        users.map(({ resource }) => resource),
      );
    return { spec, annotations: wave === undefined ? undefined : { [SYNC_WAVE]: String(wave) } };
  }

  /** @internal */
  protected _check(manifest: Manifest, instance: ArgoInstance, report: Report): void {
    checkProject(manifest as Manifest<ProjectSpec>, instance, report);
  }

  private change(props: ArgoProjectProps): void {
    this.props = { ...this.props, ...props };
    Tree.of(this).touch();
  }
}
