/** The table of what an endpoint has shared with its peers. */
@NullMarked
package io.jfabric.core.region;

import org.jspecify.annotations.NullMarked;
