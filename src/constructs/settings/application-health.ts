/**
 * An Application is healthy once Argo CD has compared its present sources and found it synced and healthy.
 * The check in Argo CD's docs trusts a status from before the change, and so lets later waves start early.
 */
export const APPLICATION_HEALTH = `-- Absent, false, "" and {} are alike, since the status drops zero values.
local function same(a, b)
  if type(a) ~= "table" and type(b) ~= "table" then
    return (a ~= "" and a or false) == (b ~= "" and b or false)
  end
  a, b = a or {}, b or {}
  if type(a) ~= "table" or type(b) ~= "table" then return false end
  for key, value in pairs(a) do
    if not same(value, b[key]) then return false end
  end
  for key, value in pairs(b) do
    if a[key] == nil and not same(nil, value) then return false end
  end
  return true
end

local status = obj.status or {}
local sync, health = status.sync or {}, status.health or {}
local seen, phase = sync.comparedTo or {}, (status.operationState or {}).phase
-- A hydrator's status names the hydrated branch, which its spec does not hold as a source.
local compared = obj.spec.sourceHydrator ~= nil or same(obj.spec.sources or {obj.spec.source}, seen.sources or {seen.source})

if not compared or obj.operation ~= nil or phase == "Running" then
  return {status = "Progressing", message = "Syncing"}
end
if health.status == "Degraded" or (sync.status ~= "Synced" and (phase == "Failed" or phase == "Error")) then
  return {status = "Degraded", message = "Degraded, or its sync failed"}
end
if sync.status == "Synced" and health.status == "Healthy" then
  return {status = "Healthy"}
end
return {status = "Progressing", message = "Not yet synced and healthy"}
`;
