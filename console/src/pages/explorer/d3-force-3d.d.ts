/** The package has no types. These are the parts that the layout uses. */
declare module "d3-force-3d" {
  interface Force<Datum> {
    strength(value: number | ((datum: Datum) => number)): this;
    distance(value: (datum: Datum) => number): this;
    theta(value: number): this;
  }
  interface Simulation {
    force(name: string, force: object): this;
    alpha(): number;
    alpha(value: number): this;
    alphaDecay(value: number): this;
    stop(): this;
    tick(): this;
  }
  export function forceSimulation(nodes: object[], dimensions: number): Simulation;
  export function forceLink<Link>(links: Link[]): Force<Link>;
  export function forceManyBody<Node>(): Force<Node>;
  export function forceX<Node>(): Force<Node>;
  export function forceY<Node>(): Force<Node>;
  export function forceZ<Node>(): Force<Node>;
}
