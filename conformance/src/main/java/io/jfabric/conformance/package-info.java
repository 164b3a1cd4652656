/**
 * The conformance kit: tests of the numbered rules in {@code docs/contract.md}, which use the public API alone.
 *
 * <p>A provider's author extends {@link io.jfabric.conformance.ProviderConformance}, and a program runs the same tests
 * through {@link io.jfabric.conformance.Kit}. Each section of the contract has one class of {@code Rules}, whose
 * methods cite their {@code Rule} and are run in each {@code Variant}.
 */
package io.jfabric.conformance;
