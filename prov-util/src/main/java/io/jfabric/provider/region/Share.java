package io.jfabric.provider.region;

import io.jfabric.RemoteRegion;
import io.jfabric.provider.Region;

/**
 * A region that peers may access, and on what terms.
 *
 * @param id its place in its table
 */
public record Share(int id, Region region, RemoteRegion terms) {}
