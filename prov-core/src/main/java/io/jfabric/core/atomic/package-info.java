/** What atomics compute, and how one element of memory is updated atomically. */
package io.jfabric.core.atomic;
