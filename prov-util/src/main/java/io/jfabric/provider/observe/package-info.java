/** What lets users see inside an endpoint: meters on the data path, and flight recorder events off it. */
package io.jfabric.provider.observe;
