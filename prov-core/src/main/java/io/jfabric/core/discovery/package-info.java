/** Answers hints from what a provider offers. A provider states its offer as an {@code Info} with everything on. */
package io.jfabric.core.discovery;
