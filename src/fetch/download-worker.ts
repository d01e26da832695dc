import { Download, DownloadRequest } from './download';
import { httpGet } from './http';
import { serve } from './worker';

void serve(async (request: DownloadRequest): Promise<Download> => {
  const { status, body } = await httpGet(request);
  return { status, text: body?.toString() };
});
