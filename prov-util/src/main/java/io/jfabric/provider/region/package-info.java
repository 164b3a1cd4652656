/** The table of what an endpoint has shared with its peers. */
@NullMarked
package io.jfabric.provider.region;

import org.jspecify.annotations.NullMarked;
