export type { ResourceFolder } from "./folder/option.ts";
export { type InspectedResource, type Inspection, inspectResources } from "./inspect-resources.ts";
export type { ResourceLimits } from "../limits.ts";
export type { Resource, ResourceTypeName } from "./resource.ts";
export { ResourceError, type ResourceErrorCode, type ResourceProblem } from "./resource-error.ts";
export type { ResourceStore } from "./resource-store.ts";
export type { SetResourceOptions } from "./run-time-resource.ts";
