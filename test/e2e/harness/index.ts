export * from './argo';
export * from './cluster';
export * from './helm';
export * from './processes';
export * from './repositories';
export * from './takeover';
export * from './terraform';
export * from './tools';
