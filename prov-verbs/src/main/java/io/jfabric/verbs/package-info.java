/**
 * What every make of card shares in libibverbs: finding and opening cards, registering memory, posting receives, and a card's own memory.
 *
 * <p>Set-up calls are exported, and {@code Verbs} finds them. Those of the data path are inline in the headers, so they
 * are reached through the function tables at the offsets in {@code Abi}.
 */
package io.jfabric.verbs;
