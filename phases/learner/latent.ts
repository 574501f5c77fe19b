/**
 * A latent is a message sent through noise, and the network decodes the grids from 18 of them. The
 * clearer a message is, the more nats it costs, so training looks for the shortest that will do.
 */
import type { Expr, Generator, Tensor } from "../../engine/mod.ts";
import { elementwise, Module, rand, randn, special, stack, sub, zeros } from "../../engine/mod.ts";
import { normalize } from "./state.ts";

/** An element that may carry k nats has noise of deviation σ = e⁻ᵏ, and signal for the rest. */
const noiseOf = (k: Expr): Expr => special.exp(k.neg());

/** 1 - σ², in a form that keeps its digits when k is tiny, as it is in a large tensor. */
function signalOf(k: Expr): Expr {
  const t = special.tanh(k);
  return t.mul(2).div(t.add(1));
}

/** A latent starts with 10,000 nats, and a + b is how far their logarithm has moved. */
const natsOf = (a: Expr, b: Expr): Expr => special.exp(a.add(b)).mul(10_000);

/** k, for one of a latent's n elements. */
const allowance = elementwise(
  "allowance",
  (a, b, n) => natsOf(a, b).add(0.5).div(n),
  (g, a, b, n) => [g.mul(natsOf(a, b)).div(n), g.mul(natsOf(a, b)).div(n), 0],
);

const signal = elementwise("signal", signalOf, (g, k) => [g.mul(noiseOf(k).square()).mul(2)]);

/** √(1 - σ²)·μ + σ·ε */
const transmit = elementwise(
  "transmit",
  (mu, k, epsilon) => signalOf(k).sqrt().mul(mu).add(noiseOf(k).mul(epsilon)),
  (g, mu, k, epsilon) => {
    const [s, sigma] = [signalOf(k).sqrt(), noiseOf(k)];
    return [g.mul(s), g.mul(sigma).mul(sigma.div(s).mul(mu).sub(epsilon)), 0];
  },
);

/** The KL divergence of that from the standard normal: ½(1 - σ²)(μ² - 1) + k. */
const divergence = elementwise(
  "divergence",
  (mu, k) => signalOf(k).mul(mu.square().sub(1)).mul(0.5).add(k),
  (g, mu, k) => [
    g.mul(signalOf(k)).mul(mu),
    g.mul(noiseOf(k).square().mul(mu.square().sub(1)).add(1)),
  ],
);

export class Latent extends Module {
  /** [4, places]: the message. */
  mean: Tensor;
  /** [4, places]: moves nats between the places. */
  adjust: Tensor;
  /** [4, 1]: sets the nats of each channel as a whole. */
  capacity = zeros([4, 1]).requiresGrad_();

  constructor(places: number, random: Generator) {
    super();
    this.mean = randn([4, places], random).mul(0.01).requiresGrad_();
    this.adjust = zeros(this.mean.shape).requiresGrad_();
  }

  /** Standard normal noise, by Box and Muller's method: on vectors, it is quicker than `randn`. */
  drawNoise(random: Generator): Tensor {
    const [u, v] = rand([2, this.mean.numel() / 2], random).split(1);
    const [radius, angle] = [sub(1, u).log().mul(-2).sqrt(), v.mul(2 * Math.PI)];
    return stack([angle.cos(), angle.sin()]).mul(radius).reshape(this.mean.shape);
  }

  /** From standard normal noise, [4, places], to what arrives and its cost in nats. */
  forward(noise: Tensor): { z: Tensor; kl: Tensor } {
    const n = this.mean.numel();
    const level = this.capacity.mul(10);
    const k = allowance(this.adjust, level.sub(this.adjust.mean(1, true)), n);
    const mu = normalize(this.mean);
    // A channel that has no nats left fades to 0, and does not flood the network with noise.
    const gain = signal(allowance(0, level, n));
    return { z: transmit(mu, k, noise).mul(gain), kl: divergence(mu, k).sum() };
  }
}
