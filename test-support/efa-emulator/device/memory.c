/* Protection domains and what they own: memory regions and address handles. */
#include "emu.h"

#include <endian.h>
#include <sys/mman.h>
#include <sys/stat.h>

/* A key has 24 bits: table index, a generation to catch stale keys, and its kind. */
enum { GENERATION_SHIFT = 16, GENERATIONS = 127, REMOTE_KEY = 1 << 23 };

struct ibv_pd *ibv_alloc_pd(struct ibv_context *context)
{
	struct emu_pd *pd = emu_alloc(sizeof *pd);

	pd->pd.context = context;
	return &pd->pd;
}

int ibv_dealloc_pd(struct ibv_pd *pd)
{
	LOCK_DEVICE(emu_device_of(pd->context));

	if (emu_pd_of(pd)->users)
		return emu_refuse(EBUSY, "ibv_dealloc_pd: it still has regions, handles or queue pairs");
	free(pd);
	return 0;
}

/* The pointers of a GPU are mapped without access, and a card reaches them only through a dma-buf. */
static bool is_mapped(void *addr, size_t length)
{
	size_t slack = (uintptr_t)addr % getpagesize();

	return length + slack >= length && !msync((char *)addr - slack, length + slack, MS_ASYNC) &&
	       !(access(addr, F_OK) && errno == EFAULT);
}

struct ibv_mr *ibv_reg_mr_iova2(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova,
				unsigned access)
{
	struct emu_device *device = emu_device_of(pd->context);
	unsigned supported = IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_OPTIONAL_RANGE;

	if (device->config.caps & EFADV_DEVICE_ATTR_CAPS_RDMA_READ)
		supported |= IBV_ACCESS_REMOTE_READ;
	if (device->config.caps & EFADV_DEVICE_ATTR_CAPS_RDMA_WRITE)
		supported |= IBV_ACCESS_REMOTE_WRITE;
	if (access & IBV_ACCESS_REMOTE_WRITE && !(access & IBV_ACCESS_LOCAL_WRITE))
		return emu_refuse_null(EINVAL, "ibv_reg_mr: remote write needs local write");
	if (access & ~supported)
		return emu_refuse_null(EOPNOTSUPP, "ibv_reg_mr: access 0x%x", access & ~supported);
	if (!length)
		return emu_refuse_null(EINVAL, "ibv_reg_mr: empty region");
	if (getenv("EFA_EMULATOR_MEMLOCK") && length > strtoull(getenv("EFA_EMULATOR_MEMLOCK"), NULL, 0))
		return emu_refuse_null(ENOMEM, "ibv_reg_mr: %zu bytes are over the limit on locked memory", length);
	if (!is_mapped(addr, length))
		return emu_refuse_null(EFAULT, "ibv_reg_mr: %zu bytes at %p are not mapped", length, addr);

	LOCK_DEVICE(device);
	for (int tries = 0; tries < MAX_MR; tries++) {
		uint32_t index = device->mr_cursor++ % MAX_MR;

		if (device->mrs[index])
			continue;
		device->mr_generations[index] = device->mr_generations[index] % GENERATIONS + 1;
		uint32_t key = device->mr_generations[index] << GENERATION_SHIFT | index;
		struct emu_mr *mr = device->mrs[index] = emu_alloc(sizeof *mr);
		*mr = (struct emu_mr){
			.mr = { pd->context, pd, addr, length, index, key, key | REMOTE_KEY },
			.iova = iova,
			.access = access,
		};
		emu_pd_of(pd)->users++;
		emu_trace_event(device, "reg_mr len=%zu", length);
		return &mr->mr;
	}
	return emu_refuse_null(ENOMEM, "ibv_reg_mr: too many regions");
}

struct ibv_mr *ibv_reg_mr_iova(struct ibv_pd *pd, void *addr, size_t length, uint64_t iova, int access)
{
	return ibv_reg_mr_iova2(pd, addr, length, iova, access);
}

struct ibv_mr *ibv_reg_mr(struct ibv_pd *pd, void *addr, size_t length, int access)
{
	return ibv_reg_mr_iova2(pd, addr, length, (uintptr_t)addr, access);
}

struct ibv_mr *ibv_reg_dmabuf_mr(struct ibv_pd *pd, uint64_t offset, size_t length, uint64_t iova, int fd, int access)
{
	struct stat file;

	if (getenv("EFA_EMULATOR_NO_DMABUF"))
		return emu_refuse_null(EOPNOTSUPP, "ibv_reg_dmabuf_mr: this kernel has no dma-buf regions");
	offset += lseek(fd, 0, SEEK_CUR); /* where the stand-in for a dma-buf starts in its memory file */
	if (fstat(fd, &file) || offset + length > (uint64_t)file.st_size || (iova - offset) % getpagesize())
		return emu_refuse_null(EINVAL, "ibv_reg_dmabuf_mr: bad descriptor or range, or iova and offset differ within a page");
	char *bytes = mmap(NULL, file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (bytes == MAP_FAILED)
		return emu_refuse_null(EINVAL, "ibv_reg_dmabuf_mr: not a dma-buf");
	struct emu_mr *mr = (struct emu_mr *)ibv_reg_mr_iova2(pd, bytes + offset, length, iova, access);
	if (!mr) {
		munmap(bytes, file.st_size);
		return NULL;
	}
	mr->dmabuf = bytes;
	mr->dmabuf_size = file.st_size;
	return &mr->mr;
}

int ibv_dereg_mr(struct ibv_mr *mr)
{
	struct emu_device *device = emu_device_of(mr->context);
	LOCK_DEVICE(device);

	struct emu_mr *region = device->mrs[mr->handle];
	if (region->dmabuf)
		munmap(region->dmabuf, region->dmabuf_size);
	device->mrs[mr->handle] = NULL;
	emu_pd_of(mr->pd)->users--;
	free(mr);
	return 0;
}

static void *translate(struct emu_qp *qp, uint32_t key, uint64_t addr, uint64_t length, unsigned access)
{
	struct emu_mr *mr = qp->device->mrs[key % MAX_MR];

	if (!mr || (key != mr->mr.lkey && key != mr->mr.rkey) || mr->mr.pd != qp->ex.qp_base.pd ||
	    access & ~mr->access)
		return NULL;
	uint64_t offset = addr - mr->iova;
	if (offset > mr->mr.length || length > mr->mr.length - offset)
		return NULL;
	return (char *)mr->mr.addr + offset;
}

/* These two return NULL unless key, domain, bounds and access all fit. */
void *emu_local_memory(struct emu_qp *qp, const struct ibv_sge *sge, unsigned access)
{
	return sge->lkey & REMOTE_KEY ? NULL : translate(qp, sge->lkey, sge->addr, sge->length, access);
}

void *emu_remote_memory(struct emu_qp *qp, uint32_t rkey, uint64_t addr, uint64_t length, unsigned access)
{
	return rkey & REMOTE_KEY ? translate(qp, rkey, addr, length, access) : NULL;
}

static uint32_t find_slot(struct emu_device *device, struct ibv_pd *pd, uint32_t host)
{
	for (uint32_t ahn = 0; ahn < device->config.max_ah; ahn++)
		if (device->ahs[ahn].pd == pd && device->ahs[ahn].host == host)
			return ahn;
	return UNKNOWN_AH;
}

uint32_t emu_find_ah(struct emu_qp *qp, uint32_t host)
{
	return find_slot(qp->device, qp->ex.qp_base.pd, host);
}

struct ibv_ah *ibv_create_ah(struct ibv_pd *pd, struct ibv_ah_attr *attr)
{
	struct emu_device *device = emu_device_of(pd->context);
	uint32_t host = be64toh(attr->grh.dgid.global.interface_id);
	union ibv_gid gid = emu_gid(host);

	if (attr->port_num != 1 || !attr->is_global || attr->grh.sgid_index)
		return emu_refuse_null(EINVAL, "ibv_create_ah: needs port_num 1, is_global 1, sgid_index 0");
	if (memcmp(&gid, &attr->grh.dgid, sizeof gid))
		return emu_refuse_null(EINVAL, "ibv_create_ah: the GID is not of this network");

	LOCK_DEVICE(device);
	uint32_t ahn = find_slot(device, pd, host);
	if (ahn == UNKNOWN_AH)
		ahn = find_slot(device, NULL, 0);
	if (ahn == UNKNOWN_AH)
		return emu_refuse_null(ENOMEM, "ibv_create_ah: too many handles");
	device->ahs[ahn] = (struct emu_ah_slot){ pd, host, device->ahs[ahn].users + 1 };
	emu_pd_of(pd)->users++;

	emu_trace_event(device, "create_ah peer=%u", host);
	struct ibv_ah *ah = emu_alloc(sizeof *ah);
	*ah = (struct ibv_ah){ pd->context, pd, ahn };
	return ah;
}

int ibv_destroy_ah(struct ibv_ah *ah)
{
	struct emu_device *device = emu_device_of(ah->context);
	LOCK_DEVICE(device);

	if (!--device->ahs[ah->handle].users)
		device->ahs[ah->handle] = (struct emu_ah_slot){ 0 };
	emu_pd_of(ah->pd)->users--;
	free(ah);
	return 0;
}
