/**
 * The parts of a striped endpoint. {@code Rails} has an endpoint on each card, and {@code Stripes} moves each {@code StripedMessage} over them.
 */
package io.jfabric.runtime.stripe;
