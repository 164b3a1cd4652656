/**
 * Eager credit: what keeps the unexpected store under its cap without ever stopping the reader.
 *
 * <p>A sender may send a message's bytes unasked only while it has credit for them. The receiver keeps a
 * {@link io.jfabric.core.CreditAccount} for each sender, and grants from one
 * {@link io.jfabric.core.credit.CreditBudget}, so that whatever arrives has room.
 */
package io.jfabric.core.credit;
