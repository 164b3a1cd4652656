/**
 * The fabric {@code efa}: EFA cards, through libibverbs and libefa.
 *
 * <p>Set-up calls are exported, and {@code Verbs} finds them. Those of the data path are inline in the headers, so they
 * are reached through the function tables of the {@code SendQueue}, {@code ReceiveQueue} and {@code Completions}. Every
 * call is made under the endpoint's guard, and none after the device has closed.
 */
package io.jfabric.efa.verbs;
