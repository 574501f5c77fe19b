/**
 * Handing gradients back in the order that `backward` would. A weight's gradient is a sum over its
 * uses, inside the compiled function and out, and the order of a sum decides its bits. `backward`
 * goes depth first, and may turn to an argument's own graph halfway through the function's. So the
 * result gets a skeleton of the recorded graph: only the branches that lead to outer tensors.
 */
import { differentiable } from "../autodiff.ts";
import { Storage, Tensor } from "../tensor.ts";

/** An op that the walk came to. An input is a tensor made inside, or the number of a flow out. */
export interface Visit {
  tensor: Tensor;
  inputs: (Tensor | number)[];
}

/** Its inputs in order: flows, and earlier branches. The last branch is the result's own. */
export type Branch = ({ flow: number } | { branch: number })[];

export function branchesOf(visits: Visit[]): Branch[] {
  const branches: Branch[] = [];
  const unclaimed = new Map<Tensor, Branch[number]>();
  // A tensor's turn comes when the walk has passed its last use, which going backwards is met first.
  for (const { tensor, inputs } of visits.toReversed()) {
    const claim = (input: Tensor | number): Branch => {
      if (typeof input === "number") return [{ flow: input }];
      const below = unclaimed.get(input);
      unclaimed.delete(input);
      return below ? [below] : [];
    };
    const branch = inputs.toReversed().flatMap(claim).reverse();
    if (branch.length === 1 && "branch" in branch[0]) unclaimed.set(tensor, branch[0]);
    else if (branch.length > 0) unclaimed.set(tensor, { branch: branches.push(branch) - 1 });
  }
  return branches;
}

/** Keeps the flows alive while it is passed down the branches, in place of a gradient. */
class Parcel extends Storage {
  constructor(flows: Tensor[]) {
    super(flows[0].storage.backend, undefined);
    for (const flow of flows) this.hold(flow);
  }
}

/** Links `result` to `targets`, for each of which `backward` gives one flow. `saved` is not empty. */
export function linkBranches(
  result: Tensor,
  branches: Branch[],
  targets: Tensor[],
  backward: (grad: Tensor) => Tensor[],
  saved: Tensor[],
): void {
  const name = "compile";
  // A leaf has no graph of its own to turn to, so then the flows come in a plain row.
  if (targets.every(({ origin }) => !origin)) {
    differentiable(result, targets, backward, { name, saved });
    return;
  }
  let flows: Tensor[] = [];
  const joints: Tensor[] = [];
  for (const branch of branches) {
    const inputs = branch.map((each) =>
      "flow" in each ? targets[each.flow] : joints[each.branch],
    );
    const handOn = (parcel: Tensor): Tensor[] =>
      branch.map((each) => ("flow" in each ? flows[each.flow] : parcel));
    if (branch !== branches.at(-1)) {
      const joint = saved[0].asStrided([], []);
      joints.push(differentiable(joint, inputs, handOn, { name, saved: [saved[0]] }));
      continue;
    }
    const start = (grad: Tensor): Tensor[] => {
      flows = backward(grad);
      return handOn(new Tensor(new Parcel(flows), []));
    };
    differentiable(result, inputs, start, { name, saved });
  }
}
