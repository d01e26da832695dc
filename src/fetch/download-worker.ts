import { EnvHttpProxyAgent, fetch } from 'undici';
import { Download, DownloadRequest } from './download';
import { serve } from './worker';
import { bytes, messageOf } from '../util/errors';

async function get({ url: address, timeoutSeconds, maxBytes }: DownloadRequest): Promise<Download> {
  const url = new URL(address);
  const login = Buffer.from(decodeURIComponent(`${url.username}:${url.password}`));
  const headers = url.username ? { authorization: `Basic ${login.toString('base64')}` } : undefined;
  url.username = '';
  url.password = '';

  const signal = AbortSignal.timeout(timeoutSeconds * 1000);
  const response = await fetch(url, { headers, signal, dispatcher: new EnvHttpProxyAgent() });
  if (!response.ok) return { status: response.status };

  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > maxBytes) throw new Error(`it has more than ${bytes(maxBytes)}, which is the limit`);
    chunks.push(chunk);
  }
  return { status: response.status, text: Buffer.concat(chunks).toString() };
}

void serve(async (request: DownloadRequest) => {
  try {
    return await get(request);
  } catch (error) {
    // fetch itself says only "fetch failed".
    const { name, cause } = error as { name?: string; cause?: NodeJS.ErrnoException };
    if (name === 'TimeoutError') throw new Error(`it timed out after ${request.timeoutSeconds} s`);
    throw new Error(cause?.message || cause?.code || messageOf(error));
  }
});
