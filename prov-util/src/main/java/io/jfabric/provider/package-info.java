/** The seam between the shared semantics and a provider's way of moving bytes. */
package io.jfabric.provider;
