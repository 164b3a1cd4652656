/** The memory of {@code Domain.allocate}, which peers map and copy from directly. */
package io.jfabric.shm.region;
