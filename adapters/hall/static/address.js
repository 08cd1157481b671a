// The address of one of the Hall's paths, all of which are under the random root that this script came from.
export const address = (path) => new URL(`..${path}`, import.meta.url).href;
