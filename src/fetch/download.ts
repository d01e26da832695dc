import { runWorker } from './worker';

export interface DownloadRequest {
  /** It may hold a user and a password. */
  readonly url: string;
  readonly timeoutSeconds: number;
  readonly maxBytes: number;
}

export interface Download {
  readonly status: number;
  /** Absent unless the status is one of success. */
  readonly text?: string;
}

/** Gets a text, through the proxy that `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` choose. */
export function download(request: DownloadRequest): Download {
  return runWorker('fetch/download-worker', request);
}
