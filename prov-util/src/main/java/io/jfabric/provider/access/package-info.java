/**
 * The two ways in which a one-sided operation meets memory. {@link io.jfabric.provider.access.DirectAccess} runs it on
 * the initiator, in a mapping; {@link io.jfabric.provider.access.ServedAccess} checks and runs it on the target.
 */
package io.jfabric.provider.access;
