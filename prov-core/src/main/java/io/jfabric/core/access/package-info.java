/**
 * The two ways in which a one-sided operation meets memory. {@code MappedAccess} runs it on the initiator, in a mapping;
 * {@code DefaultServedAccess} checks and runs it on the target. {@code AccessOrder} has the fences of both.
 */
@NullMarked
package io.jfabric.core.access;

import org.jspecify.annotations.NullMarked;
